"""The page of rubber-aging."""
