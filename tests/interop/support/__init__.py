"""What the scripts of tests/interop import. Those are each run as a test, and these are not."""
