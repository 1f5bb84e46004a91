"""`corpus bench`: times a sample of the user's documents under several setups, and recommends settings.

sampling         choosing the sample
trial            one timed run, in a separate process
experiment       running all the trials and summarising them
advice           the bottleneck, the recommended settings and the forecasts
report           the data model of report.json
render, charts   writing the report's files; report.html is the template of the page
"""
