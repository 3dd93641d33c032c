"""Rules for records whose structure says what each value is."""
