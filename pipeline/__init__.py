"""What users do, called alike by the commands, the bureau and the Python API."""
