"""Running the stages, the view and the stores: in a command's own processes, or on Kafka's workers."""
