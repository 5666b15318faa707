# Unitree G1 (g1_29dof_rev_1_0, mode_machine 5), as models/g1.onnx has it.
name: g1
urdf: g1.urdf  # masses, limits and collision shapes
torso: torso_link
feet: [left_ankle_roll_link, right_ankle_roll_link]  # left, right
shins: [left_knee_link, right_knee_link]
foot_sensors: false  # without them, joint efforts give the forces
imu: {link: pelvis, xyz: [0.04525, 0, -0.08339], frame: imu_in_pelvis}

# The figures of Unitree's unitree_rl_lab, at the joint. Two 5020s drive each ankle, and the waist's
# roll and pitch, through linkages, so those have twice the torque, friction and inertia of one.
actuators:
  7520-14.3:
    joints: ["*_hip_pitch_joint", "*_hip_yaw_joint", waist_yaw_joint]
    armature: 0.01018
    friction: 1.6
    damping: 0.16
    curve: {torque: 71, braking_torque: 83.3, knee_speed: 22.63, no_load_speed: 35.52}
  7520-22.5:
    joints: ["*_hip_roll_joint", "*_knee_joint"]
    armature: 0.0251
    friction: 2.4
    damping: 0.24
    curve: {torque: 111, braking_torque: 131, knee_speed: 14.5, no_load_speed: 22.7}
  two 5020:
    joints: ["*_ankle_*", waist_roll_joint, waist_pitch_joint]
    armature: 0.00722
    friction: 1.2
    damping: 0.12
    curve: {torque: 49.6, braking_torque: 63.8, knee_speed: 30.86, no_load_speed: 40.13}
  5020:
    joints: ["*_shoulder_*", "*_elbow_joint", "*_wrist_roll_joint"]
    armature: 0.00361
    friction: 0.6
    damping: 0.06
    curve: {torque: 24.8, braking_torque: 31.9, knee_speed: 30.86, no_load_speed: 40.13}
  4010:
    joints: ["*_wrist_pitch_joint", "*_wrist_yaw_joint"]
    armature: 0.00425
    friction: 0.6
    damping: 0.06
    curve: {torque: 4.8, braking_torque: 8.6, knee_speed: 15.3, no_load_speed: 24.76}

# The left sole, in m: its length and width, and its middle in the foot's frame.
sole: {size: [0.17, 0.05], middle: [0.035, 0, -0.035]}

# For unitree_node: the variant, and the joint of each motor in the protocol's order.
unitree:
  mode_machine: 5
  motors: [
    left_hip_pitch_joint, left_hip_roll_joint, left_hip_yaw_joint, left_knee_joint,
    left_ankle_pitch_joint, left_ankle_roll_joint,
    right_hip_pitch_joint, right_hip_roll_joint, right_hip_yaw_joint, right_knee_joint,
    right_ankle_pitch_joint, right_ankle_roll_joint,
    waist_yaw_joint, waist_roll_joint, waist_pitch_joint,
    left_shoulder_pitch_joint, left_shoulder_roll_joint, left_shoulder_yaw_joint, left_elbow_joint,
    left_wrist_roll_joint, left_wrist_pitch_joint, left_wrist_yaw_joint,
    right_shoulder_pitch_joint, right_shoulder_roll_joint, right_shoulder_yaw_joint, right_elbow_joint,
    right_wrist_roll_joint, right_wrist_pitch_joint, right_wrist_yaw_joint]

# The policy's joints. Angles are in rad, kp in N·m/rad and kd in N·m·s/rad.
drives:
  left_hip_pitch_joint:    {stance: -0.39, kp: 100, kd: 4, action_scale: 0.55}
  left_hip_roll_joint:     {stance: 0, kp: 100, kd: 4, action_scale: 0.3}
  left_hip_yaw_joint:      {stance: 0, kp: 80, kd: 3, action_scale: 0.3}
  left_knee_joint:         {stance: 0.756, kp: 150, kd: 5, action_scale: 0.5}
  left_ankle_pitch_joint:  {stance: -0.366, kp: 40, kd: 2, action_scale: 0.45}
  left_ankle_roll_joint:   {stance: 0, kp: 40, kd: 2, action_scale: 0.15}
  right_hip_pitch_joint:   {stance: -0.39, kp: 100, kd: 4, action_scale: 0.55}
  right_hip_roll_joint:    {stance: 0, kp: 100, kd: 4, action_scale: 0.3}
  right_hip_yaw_joint:     {stance: 0, kp: 80, kd: 3, action_scale: 0.3}
  right_knee_joint:        {stance: 0.756, kp: 150, kd: 5, action_scale: 0.5}
  right_ankle_pitch_joint: {stance: -0.366, kp: 40, kd: 2, action_scale: 0.45}
  right_ankle_roll_joint:  {stance: 0, kp: 40, kd: 2, action_scale: 0.15}
  waist_yaw_joint:         {stance: 0, kp: 100, kd: 5, action_scale: 0.25}
  waist_roll_joint:        {stance: 0, kp: 140, kd: 4, action_scale: 0.15}
  waist_pitch_joint:       {stance: 0, kp: 140, kd: 4, action_scale: 0.2}

# The other joints, with the gains that hold them.
locked:
  left_shoulder_pitch_joint:  {angle: 0.2, kp: 60, kd: 3}
  left_shoulder_roll_joint:   {angle: 0.25, kp: 60, kd: 3}
  left_shoulder_yaw_joint:    {angle: 0, kp: 60, kd: 3}
  left_elbow_joint:           {angle: 0.3, kp: 60, kd: 3}
  left_wrist_roll_joint:      {angle: 0, kp: 20, kd: 1}
  left_wrist_pitch_joint:     {angle: 0, kp: 20, kd: 1}
  left_wrist_yaw_joint:       {angle: 0, kp: 20, kd: 1}
  right_shoulder_pitch_joint: {angle: 0.2, kp: 60, kd: 3}
  right_shoulder_roll_joint:  {angle: -0.25, kp: 60, kd: 3}
  right_shoulder_yaw_joint:   {angle: 0, kp: 60, kd: 3}
  right_elbow_joint:          {angle: 0.3, kp: 60, kd: 3}
  right_wrist_roll_joint:     {angle: 0, kp: 20, kd: 1}
  right_wrist_pitch_joint:    {angle: 0, kp: 20, kd: 1}
  right_wrist_yaw_joint:      {angle: 0, kp: 20, kd: 1}
