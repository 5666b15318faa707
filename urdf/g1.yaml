# Unitree G1 (g1_29dof_rev_1_0), from `push-recovery import`. The hip and knee gains are then
# lowered, to stay within those that public controllers use on the real drives.
name: g1
urdf: g1.urdf  # masses, limits and collision shapes
torso: torso_link
feet: [left_ankle_roll_link, right_ankle_roll_link]  # left, right
shins: [left_knee_link, right_knee_link]
foot_sensors: false  # without them, joint efforts give the forces

# The left sole, in m: its length and width, and its middle in the foot's frame.
sole: {size: [0.17, 0.05], middle: [0.035, 0, -0.035]}

# The policy's joints. Angles are in rad, kp in N·m/rad and kd in N·m·s/rad.
drives:
  left_hip_pitch_joint:    {stance: -0.39, kp: 200, kd: 5.4, action_scale: 0.45}
  left_hip_roll_joint:     {stance: 0, kp: 180, kd: 6.3, action_scale: 0.25}
  left_hip_yaw_joint:      {stance: 0, kp: 98, kd: 4.2, action_scale: 0.3}
  left_knee_joint:         {stance: 0.756, kp: 200, kd: 6.3, action_scale: 0.45}
  left_ankle_pitch_joint:  {stance: -0.366, kp: 98, kd: 2.5, action_scale: 0.3}
  left_ankle_roll_joint:   {stance: 0, kp: 17, kd: 0.34, action_scale: 0.17}
  right_hip_pitch_joint:   {stance: -0.39, kp: 200, kd: 5.4, action_scale: 0.45}
  right_hip_roll_joint:    {stance: 0, kp: 180, kd: 6.3, action_scale: 0.25}
  right_hip_yaw_joint:     {stance: 0, kp: 98, kd: 4.2, action_scale: 0.3}
  right_knee_joint:        {stance: 0.756, kp: 200, kd: 6.3, action_scale: 0.45}
  right_ankle_pitch_joint: {stance: -0.366, kp: 98, kd: 2.5, action_scale: 0.3}
  right_ankle_roll_joint:  {stance: 0, kp: 17, kd: 0.34, action_scale: 0.17}
  waist_yaw_joint:         {stance: 0, kp: 98, kd: 5.1, action_scale: 0.25}
  waist_roll_joint:        {stance: 0, kp: 140, kd: 2.7, action_scale: 0.12}
  waist_pitch_joint:       {stance: 0, kp: 140, kd: 2.7, action_scale: 0.2}

# All other joints are locked: at these angles, or else as near to zero as they go.
locked: {}
