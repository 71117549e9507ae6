"""Export a policy for the robot, with a runner that needs none of this package."""
