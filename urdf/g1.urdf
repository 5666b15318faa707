<?xml version="1.0"?>
<!--
  Unitree G1 (g1_29dof_rev_1_0), reduced to primitive shapes by `push-recovery import`. Masses,
  inertias, joint origins and limits are Unitree's figures (unitree_ros, BSD-3-Clause). The soles
  lie within Unitree's four contact spheres. Collision cylinders are simulated as capsules.
-->
<robot name="g1">
  <material name="shell">
    <color rgba="0.85 0.86 0.88 1" />
  </material>
  <link name="pelvis">
    <inertial>
      <origin xyz="0 0 -0.07605" />
      <mass value="3.813" />
      <inertia ixx="0.010549" ixy="0" ixz="2.1e-06" iyy="0.0093089" iyz="0" izz="0.0079184" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.07605" rpy="0 0 0" />
      <geometry>
        <box size="0.1025121128 0.120047853 0.1370677527" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.07605" rpy="0 0 0" />
      <geometry>
        <box size="0.1025121128 0.120047853 0.1370677527" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="pelvis_attachments">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.001" />
      <inertia ixx="1e-07" ixy="0" ixz="0" iyy="1e-07" iyz="0" izz="1e-07" />
    </inertial>
  </link>
  <joint name="pelvis_attachments" type="fixed">
    <parent link="pelvis" />
    <child link="pelvis_attachments" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
  <link name="left_hip_pitch_link">
    <inertial>
      <origin xyz="0.002741 0.047791 -0.02606" />
      <mass value="1.35" />
      <inertia ixx="0.001811" ixy="3.68e-05" ixz="-3.44e-05" iyy="0.0014193" iyz="0.000171" izz="0.0012812" />
    </inertial>
  </link>
  <joint name="left_hip_pitch_joint" type="revolute">
    <parent link="pelvis" />
    <child link="left_hip_pitch_link" />
    <origin xyz="0 0.064452 -0.1027" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.5307" upper="2.8798" effort="88" velocity="32" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_hip_roll_link">
    <inertial>
      <origin xyz="0.04465855228 -0.001045 -0.08140489794" />
      <mass value="1.52" />
      <inertia ixx="0.002489496512" ixy="-6.943804809e-06" ixz="-0.0002441350573" iyy="0.0024123" iyz="1.745805186e-05" izz="0.001547303488" />
    </inertial>
  </link>
  <joint name="left_hip_roll_joint" type="revolute">
    <parent link="left_hip_pitch_link" />
    <child link="left_hip_roll_link" />
    <origin xyz="0 0.052 -0.030465" rpy="0 0 0" />
    <axis xyz="0.9847439448 0 0.1740096641" />
    <limit lower="-0.5236" upper="2.9671" effort="139" velocity="20" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_hip_yaw_link">
    <inertial>
      <origin xyz="-0.03059141116 -0.010981 -0.1585216157" />
      <mass value="1.702" />
      <inertia ixx="0.006518535453" ixy="-0.0004097853141" ixz="-0.001799384577" iyy="0.0076124" iyz="-0.000790567547" izz="0.002407864547" />
    </inertial>
    <collision>
      <origin xyz="-0.04621882592 0.0021489 -0.04975787386" rpy="0 8.397650736e-06 0" />
      <geometry>
        <cylinder radius="0.06084891596" length="0.2769937515" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.04621882592 0.0021489 -0.04975787386" rpy="0 8.397650736e-06 0" />
      <geometry>
        <cylinder radius="0.06084891596" length="0.2769937515" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.04621998896 0.0021489 -0.1882547496" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06084891596" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.04621766287 0.0021489 0.08873900188" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06084891596" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_hip_yaw_joint" type="revolute">
    <parent link="left_hip_roll_link" />
    <child link="left_hip_yaw_link" />
    <origin xyz="0.04621766287 0 -0.1178760028" rpy="0 0 0" />
    <axis xyz="-0.1740096641 0 0.9847439448" />
    <limit lower="-2.7576" upper="2.7576" effort="88" velocity="32" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_knee_link">
    <inertial>
      <origin xyz="0.005457 0.003964 -0.12074" />
      <mass value="1.932" />
      <inertia ixx="0.011329" ixy="4.82e-05" ixz="-4.49e-05" iyy="0.011277" iyz="-0.0007146" izz="0.0015168" />
    </inertial>
    <collision>
      <origin xyz="-2.422514229e-19 -3.5416875e-05 -0.11250375" rpy="-0.0003148061627 2.153274206e-18 0" />
      <geometry>
        <cylinder radius="0.04527523868" length="0.2250075111" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-2.422514229e-19 -3.5416875e-05 -0.11250375" rpy="-0.0003148061627 2.153274206e-18 0" />
      <geometry>
        <cylinder radius="0.04527523868" length="0.2250075111" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-4.845028458e-19 -7.083375e-05 -0.2250075" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04527523868" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="4.814824861e-35 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04527523868" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_knee_joint" type="revolute">
    <parent link="left_hip_yaw_link" />
    <child link="left_knee_link" />
    <origin xyz="-0.04621998896 0.0021489 -0.1882547496" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.087267" upper="2.8798" effort="139" velocity="20" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_ankle_pitch_link">
    <inertial>
      <origin xyz="-0.007269 0 0.011137" />
      <mass value="0.074" />
      <inertia ixx="8.4e-06" ixy="0" ixz="-2.9e-06" iyy="1.89e-05" iyz="0" izz="1.26e-05" />
    </inertial>
  </link>
  <joint name="left_ankle_pitch_joint" type="revolute">
    <parent link="left_knee_link" />
    <child link="left_ankle_pitch_link" />
    <origin xyz="-6.462861388e-19 -9.4445e-05 -0.30001" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.87267" upper="0.5236" effort="35" velocity="30" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_ankle_roll_link">
    <inertial>
      <origin xyz="0.026505 1.387778781e-17 -0.016425" />
      <mass value="0.608" />
      <inertia ixx="0.0002231" ixy="2e-07" ixz="8.91e-05" iyy="0.0016161" iyz="-1e-07" izz="0.0016667" />
    </inertial>
    <collision>
      <origin xyz="0.035 0 -0.02083333333" rpy="0 0 0" />
      <geometry>
        <box size="0.17 0.05 0.02833333333" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.035 0 -0.02083333333" rpy="0 0 0" />
      <geometry>
        <box size="0.17 0.05 0.02833333333" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_ankle_roll_joint" type="revolute">
    <parent link="left_ankle_pitch_link" />
    <child link="left_ankle_roll_link" />
    <origin xyz="-3.769296615e-20 0 -0.017558" rpy="0 0 0" />
    <axis xyz="1 0 -2.15405814e-18" />
    <limit lower="-0.2618" upper="0.2618" effort="35" velocity="30" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_hip_pitch_link">
    <inertial>
      <origin xyz="0.002741 -0.047791 -0.02606" />
      <mass value="1.35" />
      <inertia ixx="0.001811" ixy="-3.68e-05" ixz="-3.44e-05" iyy="0.0014193" iyz="-0.000171" izz="0.0012812" />
    </inertial>
  </link>
  <joint name="right_hip_pitch_joint" type="revolute">
    <parent link="pelvis" />
    <child link="right_hip_pitch_link" />
    <origin xyz="0 -0.064452 -0.1027" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.5307" upper="2.8798" effort="88" velocity="32" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_hip_roll_link">
    <inertial>
      <origin xyz="0.04465855228 0.001045 -0.08140489794" />
      <mass value="1.52" />
      <inertia ixx="0.002489496512" ixy="6.943804809e-06" ixz="-0.0002441350573" iyy="0.0024123" iyz="-1.745805186e-05" izz="0.001547303488" />
    </inertial>
  </link>
  <joint name="right_hip_roll_joint" type="revolute">
    <parent link="right_hip_pitch_link" />
    <child link="right_hip_roll_link" />
    <origin xyz="0 -0.052 -0.030465" rpy="0 0 0" />
    <axis xyz="0.9847439448 0 0.1740096641" />
    <limit lower="-2.9671" upper="0.5236" effort="139" velocity="20" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_hip_yaw_link">
    <inertial>
      <origin xyz="-0.03059141116 0.010981 -0.1585216157" />
      <mass value="1.702" />
      <inertia ixx="0.006518535453" ixy="0.0004097853141" ixz="-0.001799384577" iyy="0.0076124" iyz="0.000790567547" izz="0.002407864547" />
    </inertial>
    <collision>
      <origin xyz="-0.04621882592 -0.0021489 -0.04975787386" rpy="0 8.397650736e-06 0" />
      <geometry>
        <cylinder radius="0.06084891596" length="0.2769937515" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.04621882592 -0.0021489 -0.04975787386" rpy="0 8.397650736e-06 0" />
      <geometry>
        <cylinder radius="0.06084891596" length="0.2769937515" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.04621998896 -0.0021489 -0.1882547496" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06084891596" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.04621766287 -0.0021489 0.08873900188" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06084891596" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_hip_yaw_joint" type="revolute">
    <parent link="right_hip_roll_link" />
    <child link="right_hip_yaw_link" />
    <origin xyz="0.04621766287 0 -0.1178760028" rpy="0 0 0" />
    <axis xyz="-0.1740096641 0 0.9847439448" />
    <limit lower="-2.7576" upper="2.7576" effort="88" velocity="32" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_knee_link">
    <inertial>
      <origin xyz="0.005457 -0.003964 -0.12074" />
      <mass value="1.932" />
      <inertia ixx="0.011329" ixy="-4.82e-05" ixz="4.49e-05" iyy="0.011277" iyz="0.0007146" izz="0.0015168" />
    </inertial>
    <collision>
      <origin xyz="-2.422514229e-19 3.5416875e-05 -0.11250375" rpy="0.0003148061627 2.153274206e-18 0" />
      <geometry>
        <cylinder radius="0.04527523868" length="0.2250075111" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-2.422514229e-19 3.5416875e-05 -0.11250375" rpy="0.0003148061627 2.153274206e-18 0" />
      <geometry>
        <cylinder radius="0.04527523868" length="0.2250075111" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-4.845028458e-19 7.083375e-05 -0.2250075" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04527523868" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="4.814824861e-35 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04527523868" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_knee_joint" type="revolute">
    <parent link="right_hip_yaw_link" />
    <child link="right_knee_link" />
    <origin xyz="-0.04621998896 -0.0021489 -0.1882547496" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.087267" upper="2.8798" effort="139" velocity="20" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_ankle_pitch_link">
    <inertial>
      <origin xyz="-0.007269 0 0.011137" />
      <mass value="0.074" />
      <inertia ixx="8.4e-06" ixy="0" ixz="-2.9e-06" iyy="1.89e-05" iyz="0" izz="1.26e-05" />
    </inertial>
  </link>
  <joint name="right_ankle_pitch_joint" type="revolute">
    <parent link="right_knee_link" />
    <child link="right_ankle_pitch_link" />
    <origin xyz="-6.462861388e-19 9.4445e-05 -0.30001" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.87267" upper="0.5236" effort="35" velocity="30" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_ankle_roll_link">
    <inertial>
      <origin xyz="0.026505 -1.387778781e-17 -0.016425" />
      <mass value="0.608" />
      <inertia ixx="0.0002231" ixy="-2e-07" ixz="8.91e-05" iyy="0.0016161" iyz="1e-07" izz="0.0016667" />
    </inertial>
    <collision>
      <origin xyz="0.035 0 -0.02083333333" rpy="0 0 0" />
      <geometry>
        <box size="0.17 0.05 0.02833333333" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.035 0 -0.02083333333" rpy="0 0 0" />
      <geometry>
        <box size="0.17 0.05 0.02833333333" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_ankle_roll_joint" type="revolute">
    <parent link="right_ankle_pitch_link" />
    <child link="right_ankle_roll_link" />
    <origin xyz="-3.769296615e-20 0 -0.017558" rpy="0 0 0" />
    <axis xyz="1 0 -2.15405814e-18" />
    <limit lower="-0.2618" upper="0.2618" effort="35" velocity="30" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="waist_yaw_link">
    <inertial>
      <origin xyz="0.003494 0.000233 0.018034" />
      <mass value="0.214" />
      <inertia ixx="0.00010673" ixy="2.703e-06" ixz="-7.631e-06" iyy="0.00010422" iyz="-2.01e-07" izz="0.0001625" />
    </inertial>
  </link>
  <joint name="waist_yaw_joint" type="revolute">
    <parent link="pelvis" />
    <child link="waist_yaw_link" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.618" upper="2.618" effort="88" velocity="32" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="waist_roll_link">
    <inertial>
      <origin xyz="0 2.3e-05 0" />
      <mass value="0.086" />
      <inertia ixx="7.079e-06" ixy="0" ixz="0" iyy="6.339e-06" iyz="0" izz="8.245e-06" />
    </inertial>
  </link>
  <joint name="waist_roll_joint" type="revolute">
    <parent link="waist_yaw_link" />
    <child link="waist_roll_link" />
    <origin xyz="-0.0039635 0 0.044" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.52" upper="0.52" effort="35" velocity="30" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="torso_link">
    <inertial>
      <origin xyz="0.000931 0.000346 0.15082" />
      <mass value="6.78" />
      <inertia ixx="0.05905" ixy="3.3302e-05" ixz="-0.0017715" iyy="0.047014" iyz="-2.2399e-05" izz="0.025652" />
    </inertial>
    <collision>
      <origin xyz="0.000931 0.000346 0.15082" rpy="0 0 0" />
      <geometry>
        <box size="0.1097704766 0.1826258809 0.266760308" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.000931 0.000346 0.15082" rpy="0 0 0" />
      <geometry>
        <box size="0.1097704766 0.1826258809 0.266760308" />
      </geometry>
      <material name="shell" />
    </visual>
    <collision>
      <origin xyz="0.0092305 0.000299 0.405869" rpy="0 0 0" />
      <geometry>
        <box size="0.1051218818 0.09945071149 0.1934599417" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.0092305 0.000299 0.405869" rpy="0 0 0" />
      <geometry>
        <box size="0.1051218818 0.09945071149 0.1934599417" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="waist_pitch_joint" type="revolute">
    <parent link="waist_roll_link" />
    <child link="torso_link" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.52" upper="0.52" effort="35" velocity="30" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="torso_link_attachments">
    <inertial>
      <origin xyz="0.009225420926 0.0002987116683 0.4054351823" />
      <mass value="1.037" />
      <inertia ixx="0.004287338045" ixy="-2.544573314e-06" ixz="-7.18221751e-05" iyy="0.004387526671" iyz="-3.860381119e-06" izz="0.001808038804" />
    </inertial>
  </link>
  <joint name="torso_link_attachments" type="fixed">
    <parent link="torso_link" />
    <child link="torso_link_attachments" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
  <link name="left_shoulder_pitch_link">
    <inertial>
      <origin xyz="7.153787402e-06 0.03770678884 -0.001282213684" />
      <mass value="0.718" />
      <inertia ixx="0.0004290963336" ixy="-1.060455609e-05" ixz="3.621246391e-06" iyy="0.0004387455015" iyz="2.711465067e-05" izz="0.000437258165" />
    </inertial>
  </link>
  <joint name="left_shoulder_pitch_joint" type="revolute">
    <parent link="torso_link" />
    <child link="left_shoulder_pitch_link" />
    <origin xyz="0.0039563 0.10022 0.24778" rpy="0 0 0" />
    <axis xyz="0.0001993141243 0.9612458744 0.2756924542" />
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_shoulder_roll_link">
    <inertial>
      <origin xyz="-0.0002290815248 0.00727383859 -0.06324255112" />
      <mass value="0.643" />
      <inertia ixx="0.0006177005746" ixy="-9.867303546e-07" ixz="8.686382934e-06" iyy="0.0006912010157" iyz="-5.283501297e-06" izz="0.0003893984097" />
    </inertial>
    <collision>
      <origin xyz="-2.237004097e-06 0.00312309648 -0.05159981263" rpy="0.06045159948 4.335294998e-05 0" />
      <geometry>
        <cylinder radius="0.03298691979" length="0.103388479" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-2.237004097e-06 0.00312309648 -0.05159981263" rpy="0.06045159948 4.335294998e-05 0" />
      <geometry>
        <cylinder radius="0.03298691979" length="0.103388479" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-4.474008194e-06 0.006246192961 -0.1031996253" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03298691979" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 -4.33680869e-19 -6.938893904e-18" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03298691979" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_shoulder_roll_joint" type="revolute">
    <parent link="left_shoulder_pitch_link" />
    <child link="left_shoulder_roll_link" />
    <origin xyz="7.573942495e-06 0.04034044564 -0.002818678694" rpy="0 0 0" />
    <axis xyz="0.9999999801 -0.0001915899985 -5.494899997e-05" />
    <limit lower="-1.5882" upper="2.2515" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_shoulder_yaw_link">
    <inertial>
      <origin xyz="0.01076847878 -0.002946742642 -0.07200976867" />
      <mass value="0.734" />
      <inertia ixx="0.0009988185415" ixy="7.901776701e-06" ixz="0.0001411640395" iyy="0.001060500404" iyz="-2.858997353e-05" izz="0.0004353810543" />
    </inertial>
    <collision>
      <origin xyz="0.007889288114 9.040313146e-07 -0.0402594335" rpy="2.203602756e-05 -0.1935091283 0" />
      <geometry>
        <cylinder radius="0.05336211225" length="0.08205029807" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.007889288114 9.040313146e-07 -0.0402594335" rpy="2.203602756e-05 -0.1935091283 0" />
      <geometry>
        <cylinder radius="0.05336211225" length="0.08205029807" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.01577857623 1.808062629e-06 -0.08051886699" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05336211225" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-1.734723476e-18 1.387768193e-17 -1.387778781e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05336211225" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_shoulder_yaw_joint" type="revolute">
    <parent link="left_shoulder_roll_link" />
    <child link="left_shoulder_yaw_link" />
    <origin xyz="-4.474008194e-06 0.006246192961 -0.1031996253" rpy="0 0 0" />
    <axis xyz="5.493750347e-05 -6.001052654e-05 0.9999999967" />
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_elbow_link">
    <inertial>
      <origin xyz="0.06495629929 0.004442158816 -0.01006530199" />
      <mass value="0.6" />
      <inertia ixx="0.0002891269168" ixy="6.532281453e-05" ixz="1.721002021e-05" iyy="0.0004151756462" iyz="-5.607155435e-06" izz="0.0004196974369" />
    </inertial>
    <collision>
      <origin xyz="0.04999990517 0.0009346755337 -0.005002690796" rpy="0.01859852939 -1.471074204 0" />
      <geometry>
        <cylinder radius="0.04358951506" length="0.1005164872" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.04999990517 0.0009346755337 -0.005002690796" rpy="0.01859852939 -1.471074204 0" />
      <geometry>
        <cylinder radius="0.04358951506" length="0.1005164872" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.09999981035 0.001869351067 -0.01000538159" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04358951506" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 1.084202172e-19 -8.67361738e-18" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04358951506" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_elbow_joint" type="revolute">
    <parent link="left_shoulder_yaw_link" />
    <child link="left_elbow_link" />
    <origin xyz="0.01577857623 1.808062629e-06 -0.08051886699" rpy="0 0 0" />
    <axis xyz="0.0001915932954 0.9999999798 5.999999987e-05" />
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_wrist_roll_link">
    <inertial>
      <origin xyz="0.01713955047 0.0005343071531 -4.209000609e-07" />
      <mass value="0.08544498" />
      <inertia ixx="4.821381374e-05" ixy="-4.24721521e-06" ixz="5.213861541e-09" iyy="3.723061819e-05" iyz="-2.058508838e-09" izz="5.482106465e-05" />
    </inertial>
  </link>
  <joint name="left_wrist_roll_joint" type="revolute">
    <parent link="left_elbow_link" />
    <child link="left_wrist_roll_link" />
    <origin xyz="0.09999981035 0.001869351067 -0.01000538159" rpy="0 0 0" />
    <axis xyz="0.9999999801 -0.0001915899985 -5.494899997e-05" />
    <limit lower="-1.972222054" upper="1.972222054" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_wrist_pitch_link">
    <inertial>
      <origin xyz="0.02299962259 -0.001121192661 -0.001117911789" />
      <mass value="0.48404956" />
      <inertia ixx="0.0001657931087" ixy="-1.226223034e-05" ixz="1.233090129e-05" iyy="0.0004295451847" iyz="8.124914427e-07" izz="0.0004295357199" />
    </inertial>
  </link>
  <joint name="left_wrist_pitch_joint" type="revolute">
    <parent link="left_wrist_roll_link" />
    <child link="left_wrist_pitch_link" />
    <origin xyz="0.03799999925 -7.280419944e-06 -2.088061999e-06" rpy="0 0 0" />
    <axis xyz="0.0001915932954 0.9999999798 5.999999987e-05" />
    <limit lower="-1.614429558" upper="1.614429558" effort="5" velocity="22" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="left_wrist_yaw_link">
    <inertial>
      <origin xyz="0.07082455439 0.0001780789729 0.001613535907" />
      <mass value="0.25457647" />
      <inertia ixx="0.0001504592828" ixy="3.769752649e-05" ixz="-2.929450526e-06" iyy="0.0006430983883" iyz="3.778959247e-06" izz="0.0005601147241" />
    </inertial>
    <collision>
      <origin xyz="0.07082455439 0.0001780789729 0.001613535907" rpy="-0.002513710161 1.548018113 0" />
      <geometry>
        <cylinder radius="0.02391499236" length="0.1416863115" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.07082455439 0.0001780789729 0.001613535907" rpy="-0.002513710161 1.548018113 0" />
      <geometry>
        <cylinder radius="0.02391499236" length="0.1416863115" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.387778781e-17 0 7.589415207e-18" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02391499236" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.1416491088 0.0003561579457 0.003227071814" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02391499236" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="left_wrist_yaw_joint" type="revolute">
    <parent link="left_wrist_pitch_link" />
    <child link="left_wrist_yaw_link" />
    <origin xyz="0.04599999909 -8.813139933e-06 -2.527653999e-06" rpy="0 0 0" />
    <axis xyz="5.493750347e-05 -6.001052654e-05 0.9999999967" />
    <limit lower="-1.614429558" upper="1.614429558" effort="5" velocity="22" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_shoulder_pitch_link">
    <inertial>
      <origin xyz="7.153787402e-06 -0.03770678884 -0.001282213684" />
      <mass value="0.718" />
      <inertia ixx="0.0004290963336" ixy="1.060455609e-05" ixz="3.621246391e-06" iyy="0.0004387455015" iyz="-2.711465067e-05" izz="0.000437258165" />
    </inertial>
  </link>
  <joint name="right_shoulder_pitch_joint" type="revolute">
    <parent link="torso_link" />
    <child link="right_shoulder_pitch_link" />
    <origin xyz="0.0039563 -0.10021 0.24778" rpy="0 0 0" />
    <axis xyz="-0.0001993141243 0.9612458744 -0.2756924542" />
    <limit lower="-3.0892" upper="2.6704" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_shoulder_roll_link">
    <inertial>
      <origin xyz="-0.0002290815248 -0.00727383859 -0.06324255112" />
      <mass value="0.643" />
      <inertia ixx="0.0006177005746" ixy="9.867303546e-07" ixz="8.686382934e-06" iyy="0.0006912010157" iyz="5.283501297e-06" izz="0.0003893984097" />
    </inertial>
    <collision>
      <origin xyz="-2.237004097e-06 -0.00312309648 -0.05159981263" rpy="-0.06045159948 4.335294998e-05 0" />
      <geometry>
        <cylinder radius="0.03298691979" length="0.103388479" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-2.237004097e-06 -0.00312309648 -0.05159981263" rpy="-0.06045159948 4.335294998e-05 0" />
      <geometry>
        <cylinder radius="0.03298691979" length="0.103388479" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-4.474008194e-06 -0.006246192961 -0.1031996253" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03298691979" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 4.33680869e-19 -6.938893904e-18" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03298691979" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_shoulder_roll_joint" type="revolute">
    <parent link="right_shoulder_pitch_link" />
    <child link="right_shoulder_roll_link" />
    <origin xyz="7.573942495e-06 -0.04034044564 -0.002818678694" rpy="0 0 0" />
    <axis xyz="0.9999999801 0.0001915899985 -5.494899997e-05" />
    <limit lower="-2.2515" upper="1.5882" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_shoulder_yaw_link">
    <inertial>
      <origin xyz="0.01076847878 0.002946742642 -0.07200976867" />
      <mass value="0.734" />
      <inertia ixx="0.0009988185415" ixy="-7.901776701e-06" ixz="0.0001411640395" iyy="0.001060500404" iyz="2.858997353e-05" izz="0.0004353810543" />
    </inertial>
    <collision>
      <origin xyz="0.007889288114 -9.040313146e-07 -0.0402594335" rpy="-2.203602756e-05 -0.1935091283 0" />
      <geometry>
        <cylinder radius="0.05336211225" length="0.08205029807" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.007889288114 -9.040313146e-07 -0.0402594335" rpy="-2.203602756e-05 -0.1935091283 0" />
      <geometry>
        <cylinder radius="0.05336211225" length="0.08205029807" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.01577857623 -1.808062629e-06 -0.08051886699" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05336211225" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-1.734723476e-18 -1.387768193e-17 -1.387778781e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05336211225" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_shoulder_yaw_joint" type="revolute">
    <parent link="right_shoulder_roll_link" />
    <child link="right_shoulder_yaw_link" />
    <origin xyz="-4.474008194e-06 -0.006246192961 -0.1031996253" rpy="0 0 0" />
    <axis xyz="5.493750347e-05 6.001052654e-05 0.9999999967" />
    <limit lower="-2.618" upper="2.618" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_elbow_link">
    <inertial>
      <origin xyz="0.06495629929 -0.004442158816 -0.01006530199" />
      <mass value="0.6" />
      <inertia ixx="0.0002891269168" ixy="-6.532281453e-05" ixz="1.721002021e-05" iyy="0.0004151756462" iyz="5.607155435e-06" izz="0.0004196974369" />
    </inertial>
    <collision>
      <origin xyz="0.04999990517 -0.0009346755337 -0.005002690796" rpy="-0.01859852939 -1.471074204 0" />
      <geometry>
        <cylinder radius="0.04358951506" length="0.1005164872" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.04999990517 -0.0009346755337 -0.005002690796" rpy="-0.01859852939 -1.471074204 0" />
      <geometry>
        <cylinder radius="0.04358951506" length="0.1005164872" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.09999981035 -0.001869351067 -0.01000538159" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04358951506" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 -1.084202172e-19 -8.67361738e-18" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.04358951506" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_elbow_joint" type="revolute">
    <parent link="right_shoulder_yaw_link" />
    <child link="right_elbow_link" />
    <origin xyz="0.01577857623 -1.808062629e-06 -0.08051886699" rpy="0 0 0" />
    <axis xyz="-0.0001915932954 0.9999999798 -5.999999987e-05" />
    <limit lower="-1.0472" upper="2.0944" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_wrist_roll_link">
    <inertial>
      <origin xyz="0.01713955047 -0.0005343071531 -4.209000609e-07" />
      <mass value="0.08544498" />
      <inertia ixx="4.821381374e-05" ixy="4.24721521e-06" ixz="5.213861541e-09" iyy="3.723061819e-05" iyz="2.058508838e-09" izz="5.482106465e-05" />
    </inertial>
  </link>
  <joint name="right_wrist_roll_joint" type="revolute">
    <parent link="right_elbow_link" />
    <child link="right_wrist_roll_link" />
    <origin xyz="0.09999981035 -0.001869351067 -0.01000538159" rpy="0 0 0" />
    <axis xyz="0.9999999801 0.0001915899985 -5.494899997e-05" />
    <limit lower="-1.972222054" upper="1.972222054" effort="25" velocity="37" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_wrist_pitch_link">
    <inertial>
      <origin xyz="0.02299962259 0.001121192661 -0.001117911789" />
      <mass value="0.48404956" />
      <inertia ixx="0.0001657931087" ixy="1.226223034e-05" ixz="1.233090129e-05" iyy="0.0004295451847" iyz="-8.124914427e-07" izz="0.0004295357199" />
    </inertial>
  </link>
  <joint name="right_wrist_pitch_joint" type="revolute">
    <parent link="right_wrist_roll_link" />
    <child link="right_wrist_pitch_link" />
    <origin xyz="0.03799999925 7.280419944e-06 -2.088061999e-06" rpy="0 0 0" />
    <axis xyz="-0.0001915932954 0.9999999798 -5.999999987e-05" />
    <limit lower="-1.614429558" upper="1.614429558" effort="5" velocity="22" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="right_wrist_yaw_link">
    <inertial>
      <origin xyz="0.07082455439 -0.0001780789729 0.001613535907" />
      <mass value="0.25457647" />
      <inertia ixx="0.0001504592828" ixy="-3.769752649e-05" ixz="-2.929450526e-06" iyy="0.0006430983883" iyz="-3.778959247e-06" izz="0.0005601147241" />
    </inertial>
    <collision>
      <origin xyz="0.07082455439 -0.0001780789729 0.001613535907" rpy="0.002513710161 1.548018113 0" />
      <geometry>
        <cylinder radius="0.02391499236" length="0.1416863115" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.07082455439 -0.0001780789729 0.001613535907" rpy="0.002513710161 1.548018113 0" />
      <geometry>
        <cylinder radius="0.02391499236" length="0.1416863115" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.387778781e-17 0 7.589415207e-18" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02391499236" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.1416491088 -0.0003561579457 0.003227071814" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02391499236" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="right_wrist_yaw_joint" type="revolute">
    <parent link="right_wrist_pitch_link" />
    <child link="right_wrist_yaw_link" />
    <origin xyz="0.04599999909 8.813139933e-06 -2.527653999e-06" rpy="0 0 0" />
    <axis xyz="5.493750347e-05 6.001052654e-05 0.9999999967" />
    <limit lower="-1.614429558" upper="1.614429558" effort="5" velocity="22" />
    <dynamics damping="0" friction="0" />
  </joint>
</robot>
