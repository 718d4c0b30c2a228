"""Running the workflows that pause in place: travel, the pipeline, review and a team's own graphs."""
