control_rate: 25
low_pass: {cutoff: 10.0, rate: 50}
physics_steps: 4
observation: [pelvis_velocity, pelvis_tilt, pelvis_spin, torso_position, joint_position,
  joint_velocity, sole_position, com_position, com_velocity, sole_force]
learning:
  environments: 8
  rollout_steps: 4
  actor_layers: [4]
  critic_layers: [4]
  mirrored_actor: false
  privileged_critic: false
  discount: 0.95
  gae_lambda: 0.95
  max_kl: [0.01, 0.01]
  noise: [0.4, 0.15]
  settled_noise: [1.0, 0.4]
  steadiness: 0.3
  cg_steps: 30
  cg_damping: 0.1
  fisher_stride: 5
  critic_rate: [0.002, 0.0005]
  critic_epochs: 2
  critic_minibatches: 8
pushes:
  impulses: [26.5, 106.0]
  first_level: 0.15
  top_level: 2.2
  survival: 0.75
  level_step: 0.015
  near_share: 0.6
  gentle_share: 0.1
  no_step_size: 0.0
  weak_focus: 3.0
  variety: 0.0
  kinds: [torso, shin, long, drop]
  max_drop: 0.7
  follow_on: 0.3
  max_seconds: 5.0
randomisation:
  friction: [1.0, 1.0]
  link_mass: 0.0
  link_com: 0.0
  gains: 0.0
  observation_noise: 0.0
  hardship_share: 0.0
  slippery: 0.45
  payload: 0.12
  weak: 0.78
  slope: 0.105
  delay: 0.02
  delay_odds: 1.0
reward: {alive: 0.5, pose: 0.4, com_position: 0.5, com_velocity: 0.6, ground_force: 0.15,
  contact: 0.2, power: 0.1, stance: 0.6, stillness: 0.3, smoothness: 0.05, joint_range: 1.0}
published_reward: true
