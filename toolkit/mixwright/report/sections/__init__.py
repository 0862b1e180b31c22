"""What a report says about each stage."""
