"""What an instructor wrote: settings, the solution and its known mistakes."""
