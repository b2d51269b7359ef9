"""From what an instructor writes to what students and graders receive."""
