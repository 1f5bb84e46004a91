"""The output folder: one Parquet table, which is also the ledger of what is done."""
