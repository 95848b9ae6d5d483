"""Teams of roles that work through a pipeline of steps, and teach each other."""
