"""The three graphs. Each is written once, and runs inline or under Prefect."""
