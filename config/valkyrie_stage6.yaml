# Many gentle pushes, after which the trailing foot is apt to slip.
physics_steps: 8
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.0004, 0.0002]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.014, 0.005]
  noise: [0.26, 0.17]
  settled_noise: [0.25, 0.3]
pushes:
  first_level: 1.2
  top_level: 1.55
  level_step: 0.008
  survival: 0.7
  no_step_size: 0.125
  weak_focus: 3
  variety: 0.36
  kinds: [torso, shin, shin, shin, shin, shin, long, drop]
  gentle_share: 0.4
  near_share: 0.5
  follow_on: 0.15
  max_seconds: 3
randomisation:
  hardship_share: 0.42
  delay_odds: 12
  friction: [0.85, 1.3]
  link_mass: 0.04
  link_com: 0.005
  gains: 0.06
  observation_noise: 0.025
