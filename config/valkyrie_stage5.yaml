# Less and less noise, with much of the time on shin pushes and on delay.
physics_steps: 8
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.0005, 0.0002]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.02, 0.006]
  noise: [0.36, 0.2]
  settled_noise: [0.25, 0.3]
pushes:
  first_level: 1.2
  top_level: 1.55
  level_step: 0.008
  survival: 0.7
  no_step_size: 0.115
  weak_focus: 6
  variety: 0.36
  kinds: [torso, shin, shin, shin, shin, shin, long, drop]
  gentle_share: 0.14
  near_share: 0.66
  follow_on: 0.25
  max_seconds: 4
randomisation:
  hardship_share: 0.42
  delay_odds: 8
  friction: [0.85, 1.3]
  link_mass: 0.04
  link_com: 0.005
  gains: 0.06
  observation_noise: 0.025
