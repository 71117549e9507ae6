"""PPO, shared by the tracker and the policy."""
