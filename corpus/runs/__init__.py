"""Plans and drives a run. `driver` has the steps of a run, and `processor` is what each worker does.

request, inputs, resources   what the user asked for, and the files and models that it needs
plan, fingerprint            which inputs need work
tasks, executors             the units of work, and where they run
loader, containers           getting the bytes of an input, and unpacking archives
splitting                    sharing one long document among workers
single                       one document at a time, for the Python API and the services
observer, kernels            progress reports, and compiling the Numba kernels once
cluster/                     job submission and checks of the nodes
"""
