"""What is built on the loop. Each folder holds one feature's records, tables and rules."""
