# A level that asks for 92% sinks where a few pushes still fail, and draws the training there.
physics_steps: 6
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.0005, 0.0002]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.015, 0.006]
  noise: [0.22, 0.16]
  settled_noise: [0.25, 0.25]
pushes:
  first_level: 1.75
  top_level: 2.2
  level_step: 0.02
  no_step_size: 0.14
  weak_focus: 10
  variety: 0.1
  survival: 0.92
  gentle_share: 0.45
  near_share: 0.45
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
