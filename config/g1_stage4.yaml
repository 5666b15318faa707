# Mostly gentle pushes, after which a narrow sole is apt to slip.
physics_steps: 6
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.0005, 0.0002]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.02, 0.008]
  noise: [0.26, 0.18]
  settled_noise: [0.25, 0.25]
pushes:
  first_level: 1.7
  top_level: 2.0
  level_step: 0.008
  no_step_size: 0.14
  weak_focus: 6
  variety: 0.1
  gentle_share: 0.7
  near_share: 0.12
  follow_on: 0.1
  max_seconds: 3
randomisation:
  hardship_share: 0.25
  delay_odds: 3
  friction: [0.85, 1.3]
  link_mass: 0.04
  link_com: 0.005
  gains: 0.06
  observation_noise: 0.025
