# Finer steps again, and more pushes of other kinds and of no more than a nudge.
physics_steps: 8
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.0007, 0.0004]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.028, 0.018]
  noise: [0.45, 0.33]
  settled_noise: [0.25, 0.25]
pushes:
  first_level: 1.2
  top_level: 1.6
  level_step: 0.008
  survival: 0.7
  no_step_size: 0.115
  weak_focus: 6
  variety: 0.32
  gentle_share: 0.16
  near_share: 0.68
  follow_on: 0.2
  max_seconds: 2.5
randomisation:
  hardship_share: 0.25
  delay_odds: 3
  friction: [0.85, 1.3]
  link_mass: 0.04
  link_com: 0.005
  gains: 0.06
  observation_noise: 0.025
