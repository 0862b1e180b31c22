"""What the three papers' pages compute. The toolkit itself knows no paper."""
