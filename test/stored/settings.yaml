control_rate: 50
physics_steps: 4
observation: [pelvis_up, pelvis_velocity, pelvis_angular_velocity, torso_up, joint_position,
  joint_velocity, last_target, sole_position, com_position, com_velocity, sole_load]
learning:
  environments: 8
  rollout_steps: 4
  actor_layers: [4]
  critic_layers: [4]
  discount: 0.985
  gae_lambda: 0.92
  max_kl: [0.06, 0.03]
  noise: [0.6, 0.3]
  settled_noise: [1.0, 0.4]
  steadiness: 0.3
  cg_steps: 12
  cg_damping: 0.1
  fisher_stride: 7
  critic_rate: [0.002, 0.0005]
  critic_epochs: 2
  critic_minibatches: 8
pushes: {first_level: 0.15, top_level: 2.2, survival: 0.75, level_step: 0.015, near_share: 0.6,
  gentle_share: 0.1, weak_focus: 3.0, variety: 0.16, max_drop: 0.7, follow_on: 0.3,
  max_seconds: 5.0}
randomisation:
  friction: [0.85, 1.4]
  link_mass: 0.06
  link_com: 0.008
  gains: 0.1
  observation_noise: 0.03
  hardship_share: 0.3
  slippery: 0.45
  payload: 0.12
  weak: 0.78
  slope: 0.105
  delay: 0.02
reward: {alive: 0.5, pose: 0.4, com_position: 0.5, com_velocity: 0.6, ground_force: 0.15,
  contact: 0.2, power: 0.1, stance: 0.6, stillness: 0.3, smoothness: 0.05, joint_range: 1.0}
