"""The campaign stage: how a study that grows batch by batch is faring, and the models that steer it."""
