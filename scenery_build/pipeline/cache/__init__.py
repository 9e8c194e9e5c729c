"""The one place that knows what is up to date: what each piece of work read, and whether that has changed."""
