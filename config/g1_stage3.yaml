# From the model of stage 2, with the recipe of Valkyrie's later stages.
physics_steps: 6
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.001, 0.0003]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.03, 0.01]
  noise: [0.4, 0.2]
  settled_noise: [0.25, 0.25]
pushes:
  first_level: 1.7
  top_level: 2.3
  level_step: 0.008
  no_step_size: 0.13
  weak_focus: 6
  variety: 0.1
  gentle_share: 0.3
  near_share: 0.45
  follow_on: 0.2
  max_seconds: 3
randomisation:
  hardship_share: 0.25
  delay_odds: 3
  friction: [0.85, 1.3]
  link_mass: 0.04
  link_com: 0.005
  gains: 0.06
  observation_noise: 0.025
