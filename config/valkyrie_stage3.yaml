# From the model of stage 2, on stiffer hips. Saturated servos hide small changes of the targets, so
# the noise is raised again, though not in the stance. Finer steps leave less armature to lean on.
physics_steps: 6
learning:
  environments: 1024
  critic_layers: [256, 128, 64]
  critic_rate: [0.001, 0.0006]
  critic_minibatches: 24
  fisher_stride: 9
  max_kl: [0.035, 0.02]
  noise: [0.55, 0.4]
  settled_noise: [0.25, 0.3]
pushes:
  first_level: 1.2
  top_level: 1.55
  level_step: 0.008
  survival: 0.65
  no_step_size: 0.115
  weak_focus: 8
  variety: 0.1
  gentle_share: 0.12
  near_share: 0.76
  follow_on: 0.15
  max_seconds: 1.9
randomisation:
  hardship_share: 0.15
  delay_odds: 3
  friction: [0.9, 1.3]
  link_mass: 0.04
  link_com: 0.005
  gains: 0.06
  observation_noise: 0.02
