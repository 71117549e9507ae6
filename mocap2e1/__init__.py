"""Turn human mocap into parkour skills for the Noetix E1 humanoid."""
