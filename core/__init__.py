"""Networks, statistics, the experiment API, running and run history. Import them from `assim`."""
