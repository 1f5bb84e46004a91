"""Runs a processor over many tasks, in a guarded child process or on Ray. Nothing here knows what a task contains.

protocol                  what a processor must implement, and what it may return
guard, child              the child process that turns a crash or a hang into the failure of one task
packing, worker, rounds   grouping tasks, running them, and following up on tasks that were split
local_executor, processes choosing between Ray and plain processes on one machine; those processes
pool, service_actor       Ray actors for a run and for a service
local, cluster, jobs      starting a private Ray, joining a cluster, and submitting a job
runtime_env               sending code and models to the nodes
ray_patches               every change that we make to Ray's internals
capacity, cleanup         the cores and memory available; removing what a local Ray leaves behind
"""
