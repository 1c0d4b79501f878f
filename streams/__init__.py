"""The log, the two runners and the stages that they carry."""
