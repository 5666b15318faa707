<?xml version="1.0"?>
<!--
  Valkyrie, reduced to primitive shapes. Masses, inertias, joint origins, limits, damping and the
  soles are NASA's figures (val_description, the variant with forearm mass simulators; NASA Open
  Source Agreement 1.3). Sensor links are merged into their parents. The other shapes are our own.
  Collision cylinders are simulated as capsules.
-->
<robot name="valkyrie">
  <material name="shell">
    <color rgba="0.85 0.86 0.88 1" />
  </material>
  <link name="pelvis">
    <inertial>
      <origin xyz="-0.00532 -0.003512 -0.0036" />
      <mass value="8.22" />
      <inertia ixx="0.11866378" ixy="-0.000143482" ixz="0.003271293" iyy="0.097963425" iyz="0.002159545" izz="0.083854638" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.14" rpy="-1.5708 0 0" />
      <geometry>
        <cylinder radius="0.13" length="0.16" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.14" rpy="-1.5708 0 0" />
      <geometry>
        <cylinder radius="0.13" length="0.16" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 -0.08 -0.1399997061" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.13" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0.08 -0.1400002939" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.13" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="torsoYawLink">
    <inertial>
      <origin xyz="0 0 -0.01" />
      <mass value="0.5" />
      <inertia ixx="0.000608427" ixy="-1.172e-06" ixz="1.647e-06" iyy="0.000620328" iyz="-2.33e-07" izz="0.001078108" />
    </inertial>
  </link>
  <joint name="torsoYaw" type="revolute">
    <parent link="pelvis" />
    <child link="torsoYawLink" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-1.329" upper="1.181" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="torsoPitchLink">
    <inertial>
      <origin xyz="0 0 0.005" />
      <mass value="0.1" />
      <inertia ixx="3.032e-05" ixy="0" ixz="-1.145e-06" iyy="2.1274e-05" iyz="0" izz="2.8285e-05" />
    </inertial>
  </link>
  <joint name="torsoPitch" type="revolute">
    <parent link="torsoYawLink" />
    <child link="torsoPitchLink" />
    <origin xyz="0.04191 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.13" upper="0.666" effort="150" velocity="9" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="torso">
    <inertial>
      <origin xyz="-0.09554799926 -0.003336999635 0.2430979996" />
      <mass value="39.4700003" />
      <inertia ixx="0.873269337" ixy="9.956246217e-05" ixz="0.06134521398" iyy="1.010848508" iyz="0.001818488436" izz="0.7783980157" />
    </inertial>
    <collision>
      <origin xyz="-0.04 0 0.11" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.12" length="0.1" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.04 0 0.11" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.12" length="0.1" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.04 0 0.06" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.12" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.04 0 0.16" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.12" />
      </geometry>
      <material name="shell" />
    </visual>
    <collision>
      <origin xyz="-0.06 0 0.25" rpy="0 0 0" />
      <geometry>
        <box size="0.3 0.33 0.26" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.06 0 0.25" rpy="0 0 0" />
      <geometry>
        <box size="0.3 0.33 0.26" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="torsoRoll" type="revolute">
    <parent link="torsoPitchLink" />
    <child link="torso" />
    <origin xyz="0 0 0.0203" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.23" upper="0.255" effort="150" velocity="9" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="lowerNeckPitchLink">
    <inertial>
      <origin xyz="-0.02 0 0.04" />
      <mass value="1.05" />
      <inertia ixx="0.001470716" ixy="-0.000126021" ixz="0.000632521" iyy="0.001851919" iyz="0.000243012" izz="0.000832117" />
    </inertial>
  </link>
  <joint name="lowerNeckPitch" type="revolute">
    <parent link="torso" />
    <child link="lowerNeckPitchLink" />
    <origin xyz="0.0203518 0 0.33845" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="0" upper="1.162" effort="26" velocity="5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="neckYawLink">
    <inertial>
      <origin xyz="-0.03 -0.01 0.15" />
      <mass value="1.4" />
      <inertia ixx="0.001997698" ixy="-0.000180062" ixz="0.000723677" iyy="0.002919928" iyz="0.000246467" izz="0.002119751" />
    </inertial>
    <collision>
      <origin xyz="-0.02 0 0.08" rpy="0 -0.1651 0" />
      <geometry>
        <cylinder radius="0.05" length="0.122" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.02 0 0.08" rpy="0 -0.1651 0" />
      <geometry>
        <cylinder radius="0.05" length="0.122" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.009974590708 0 0.01982948256" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.03002540929 0 0.1401705174" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="neckYaw" type="revolute">
    <parent link="lowerNeckPitchLink" />
    <child link="neckYawLink" />
    <origin xyz="-0.051924 0 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-1.04719755" upper="1.04719755" effort="26" velocity="5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="upperNeckPitchLink">
    <inertial>
      <origin xyz="0.1026653317 0.004177741352 0.04040942658" />
      <mass value="5.367574" />
      <inertia ixx="0.04479187272" ixy="-0.000428136174" ixz="-0.0019780127" iyy="0.04647381781" iyz="-0.0006572250748" izz="0.0404453209" />
    </inertial>
    <collision>
      <origin xyz="0.09 0 0.03" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.125" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.09 0 0.03" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.125" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="upperNeckPitch" type="revolute">
    <parent link="neckYawLink" />
    <child link="upperNeckPitchLink" />
    <origin xyz="-0.06 0 0.195997" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.872" upper="0" effort="26" velocity="5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightShoulderPitchLink">
    <inertial>
      <origin xyz="0.012 -0.251 0" />
      <mass value="2.65" />
      <inertia ixx="0.013718167" ixy="0" ixz="0" iyy="0.010502833" iyz="0" izz="0.014806433" />
    </inertial>
  </link>
  <joint name="rightShoulderPitch" type="revolute">
    <parent link="torso" />
    <child link="rightShoulderPitchLink" />
    <origin xyz="-0.0316 0 0.2984" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.85" upper="2" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightShoulderRollLink">
    <inertial>
      <origin xyz="0.008513 -0.02068 -0.001088" />
      <mass value="3.97" />
      <inertia ixx="0.014598842" ixy="-0.00066764" ixz="3.629e-05" iyy="0.006452136" iyz="8.283e-05" izz="0.016848319" />
    </inertial>
  </link>
  <joint name="rightShoulderRoll" type="revolute">
    <parent link="rightShoulderPitchLink" />
    <child link="rightShoulderRollLink" />
    <origin xyz="0 -0.2499 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.266" upper="1.519" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightShoulderYawLink">
    <inertial>
      <origin xyz="-0.004304 -0.209832 -0.007295" />
      <mass value="3.085" />
      <inertia ixx="0.039355177" ixy="0.007827077" ixz="0.000753947" iyy="0.004905765" iyz="-0.002723873" izz="0.041879481" />
    </inertial>
    <collision>
      <origin xyz="0.01 -0.155 0" rpy="1.4969 1.5708 0" />
      <geometry>
        <cylinder radius="0.075" length="0.271" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.01 -0.155 0" rpy="1.4969 1.5708 0" />
      <geometry>
        <cylinder radius="0.075" length="0.271" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-3.841868571e-06 -0.01986979188 3.6746163e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.075" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.02000384187 -0.2901302081 -3.6746163e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.075" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="rightShoulderYaw" type="revolute">
    <parent link="rightShoulderRollLink" />
    <child link="rightShoulderYawLink" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-3.1" upper="2.18" effort="65" velocity="11.5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightElbowPitchLink">
    <inertial>
      <origin xyz="-0.01 -0.13 0.019564" />
      <mass value="6.03" />
      <inertia ixx="0.01175543" ixy="-0.001300853" ixz="-0.000727141" iyy="0.005071567" iyz="-0.001695416" izz="0.011365657" />
    </inertial>
    <collision>
      <origin xyz="-0.0175 -0.18 0" rpy="1.5173 -1.5708 0" />
      <geometry>
        <cylinder radius="0.06" length="0.28" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.0175 -0.18 0" rpy="1.5173 -1.5708 0" />
      <geometry>
        <cylinder radius="0.06" length="0.28" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.01001408604 -0.04020028222 2.749729735e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.02498591396 -0.3197997178 -2.749729735e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="rightElbowPitch" type="revolute">
    <parent link="rightShoulderYawLink" />
    <child link="rightElbowPitchLink" />
    <origin xyz="0.0254 -0.33 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-0.12" upper="2.174" effort="65" velocity="11.5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftShoulderPitchLink">
    <inertial>
      <origin xyz="-0.012 0.251 0" />
      <mass value="2.65" />
      <inertia ixx="0.013718167" ixy="0" ixz="0" iyy="0.010502833" iyz="0" izz="0.014806433" />
    </inertial>
  </link>
  <joint name="leftShoulderPitch" type="revolute">
    <parent link="torso" />
    <child link="leftShoulderPitchLink" />
    <origin xyz="-0.0316 0 0.2984" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.85" upper="2" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftShoulderRollLink">
    <inertial>
      <origin xyz="-0.008513 0.02068 -0.001088" />
      <mass value="3.97" />
      <inertia ixx="0.014598842" ixy="-0.00066764" ixz="-3.629e-05" iyy="0.006452136" iyz="-8.283e-05" izz="0.016848319" />
    </inertial>
  </link>
  <joint name="leftShoulderRoll" type="revolute">
    <parent link="leftShoulderPitchLink" />
    <child link="leftShoulderRollLink" />
    <origin xyz="0 0.2499 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-1.519" upper="1.266" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftShoulderYawLink">
    <inertial>
      <origin xyz="-0.004304 0.209832 0.007295" />
      <mass value="3.085" />
      <inertia ixx="0.039355177" ixy="-0.007827077" ixz="-0.000753947" iyy="0.004905765" iyz="0.002723873" izz="0.041879481" />
    </inertial>
    <collision>
      <origin xyz="0.01 0.155 0" rpy="-1.4969 1.5708 0" />
      <geometry>
        <cylinder radius="0.075" length="0.271" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.01 0.155 0" rpy="-1.4969 1.5708 0" />
      <geometry>
        <cylinder radius="0.075" length="0.271" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-3.841868571e-06 0.01986979188 3.6746163e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.075" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0.02000384187 0.2901302081 -3.6746163e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.075" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="leftShoulderYaw" type="revolute">
    <parent link="leftShoulderRollLink" />
    <child link="leftShoulderYawLink" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-3.1" upper="2.18" effort="65" velocity="11.5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftElbowPitchLink">
    <inertial>
      <origin xyz="-0.01 0.13 0.019564" />
      <mass value="6.03" />
      <inertia ixx="0.01175543" ixy="0.001300853" ixz="-0.000727141" iyy="0.005071567" iyz="0.001695416" izz="0.011365657" />
    </inertial>
    <collision>
      <origin xyz="-0.0175 0.18 0" rpy="-1.5173 -1.5708 0" />
      <geometry>
        <cylinder radius="0.06" length="0.28" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.0175 0.18 0" rpy="-1.5173 -1.5708 0" />
      <geometry>
        <cylinder radius="0.06" length="0.28" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.01001408604 0.04020028222 2.749729735e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.02498591396 0.3197997178 -2.749729735e-08" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.06" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="leftElbowPitch" type="revolute">
    <parent link="leftShoulderYawLink" />
    <child link="leftElbowPitchLink" />
    <origin xyz="0.0254 0.33 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2.174" upper="0.12" effort="65" velocity="11.5" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightHipYawLink">
    <inertial>
      <origin xyz="0.02176 0.00131 0.03867" />
      <mass value="2.39" />
      <inertia ixx="0.017260978" ixy="0" ixz="0" iyy="0.014866198" iyz="0" izz="0.011238178" />
    </inertial>
  </link>
  <joint name="rightHipYaw" type="revolute">
    <parent link="pelvis" />
    <child link="rightHipYawLink" />
    <origin xyz="0 -0.1016 -0.1853" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-1.1" upper="0.4141" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightHipRollLink">
    <inertial>
      <origin xyz="0.012959 -0.00755 -0.01595" />
      <mass value="3.665" />
      <inertia ixx="0.005978962" ixy="0.000234823" ixz="0.000553962" iyy="0.009372646" iyz="-0.000778956" izz="0.008193117" />
    </inertial>
  </link>
  <joint name="rightHipRoll" type="revolute">
    <parent link="rightHipYawLink" />
    <child link="rightHipRollLink" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.5515" upper="0.467" effort="350" velocity="7" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightHipPitchLink">
    <inertial>
      <origin xyz="0.016691 -0.091397 -0.207875" />
      <mass value="10.2" />
      <inertia ixx="0.24083413" ixy="-3.5915e-05" ixz="0.003699383" iyy="0.25689705" iyz="0.001333005" izz="0.023276352" />
    </inertial>
    <collision>
      <origin xyz="0 -0.036 -0.23" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.085" length="0.38" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 -0.036 -0.23" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.085" length="0.38" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 -0.036 -0.42" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.085" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 -0.036 -0.04" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.085" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="rightHipPitch" type="revolute">
    <parent link="rightHipRollLink" />
    <child link="rightHipPitchLink" />
    <origin xyz="0 0 -0.0609" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.42" upper="1.619" effort="350" velocity="6.11" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightKneePitchLink">
    <inertial>
      <origin xyz="-0.022183 0.001703 -0.189418" />
      <mass value="6.2" />
      <inertia ixx="0.086935683" ixy="9.929e-05" ixz="0.000573207" iyy="0.091584066" iyz="0.000313745" izz="0.014017272" />
    </inertial>
    <collision>
      <origin xyz="-0.004 0 -0.165" rpy="0 0.0276 0" />
      <geometry>
        <cylinder radius="0.07" length="0.29" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.004 0 -0.165" rpy="0 0.0276 0" />
      <geometry>
        <cylinder radius="0.07" length="0.29" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.008001491925 0 -0.3099447759" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.491925432e-06 0 -0.02005522409" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="rightKneePitch" type="revolute">
    <parent link="rightHipPitchLink" />
    <child link="rightKneePitchLink" />
    <origin xyz="0.000112225 -0.0361046 -0.430959" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.083" upper="2.057" effort="350" velocity="6.11" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightAnklePitchLink">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.03" />
      <inertia ixx="4.377e-06" ixy="0" ixz="0" iyy="4.322e-06" iyz="0" izz="7.015e-06" />
    </inertial>
  </link>
  <joint name="rightAnklePitch" type="revolute">
    <parent link="rightKneePitchLink" />
    <child link="rightAnklePitchLink" />
    <origin xyz="-0.0102381 0 -0.40627" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.93" upper="0.65" effort="205" velocity="11" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="rightFoot">
    <inertial>
      <origin xyz="0.03690866602 0.004943236078 -0.04892792414" />
      <mass value="2.3700001" />
      <inertia ixx="0.006415316949" ixy="0.0002078797195" ixz="0.00128536162" iyy="0.01799425666" iyz="-0.0002029079294" izz="0.02093584413" />
    </inertial>
    <collision>
      <origin xyz="0.045 0 -0.056" rpy="0 0 0" />
      <geometry>
        <box size="0.27 0.16 0.064" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.045 0 -0.056" rpy="0 0 0" />
      <geometry>
        <box size="0.27 0.16 0.064" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="rightAnkleRoll" type="revolute">
    <parent link="rightAnklePitchLink" />
    <child link="rightFoot" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.4" upper="0.4" effort="205" velocity="11" />
    <dynamics damping="0.3" friction="0" />
  </joint>
  <link name="leftHipYawLink">
    <inertial>
      <origin xyz="0.02176 -0.00131 0.03867" />
      <mass value="2.39" />
      <inertia ixx="0.017260978" ixy="0" ixz="0" iyy="0.014866198" iyz="0" izz="0.011238178" />
    </inertial>
  </link>
  <joint name="leftHipYaw" type="revolute">
    <parent link="pelvis" />
    <child link="leftHipYawLink" />
    <origin xyz="0 0.1016 -0.1853" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-0.4141" upper="1.1" effort="190" velocity="5.89" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftHipRollLink">
    <inertial>
      <origin xyz="0.012959 0.00755 -0.01595" />
      <mass value="3.665" />
      <inertia ixx="0.005978962" ixy="-0.000234823" ixz="0.000553962" iyy="0.009372646" iyz="0.000778956" izz="0.008193117" />
    </inertial>
  </link>
  <joint name="leftHipRoll" type="revolute">
    <parent link="leftHipYawLink" />
    <child link="leftHipRollLink" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.467" upper="0.5515" effort="350" velocity="7" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftHipPitchLink">
    <inertial>
      <origin xyz="0.016691 0.091397 -0.207875" />
      <mass value="10.2" />
      <inertia ixx="0.24083413" ixy="3.5915e-05" ixz="0.003699383" iyy="0.25689705" iyz="-0.001333005" izz="0.023276352" />
    </inertial>
    <collision>
      <origin xyz="0 0.036 -0.23" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.085" length="0.38" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0.036 -0.23" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.085" length="0.38" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0.036 -0.42" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.085" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0.036 -0.04" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.085" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="leftHipPitch" type="revolute">
    <parent link="leftHipRollLink" />
    <child link="leftHipPitchLink" />
    <origin xyz="0 0 -0.0609" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2.42" upper="1.619" effort="350" velocity="6.11" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftKneePitchLink">
    <inertial>
      <origin xyz="-0.022183 0.001703 -0.189418" />
      <mass value="6.2" />
      <inertia ixx="0.086935683" ixy="9.929e-05" ixz="0.000573207" iyy="0.091584066" iyz="0.000313745" izz="0.014017272" />
    </inertial>
    <collision>
      <origin xyz="-0.004 0 -0.165" rpy="0 0.0276 0" />
      <geometry>
        <cylinder radius="0.07" length="0.29" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="-0.004 0 -0.165" rpy="0 0.0276 0" />
      <geometry>
        <cylinder radius="0.07" length="0.29" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-0.008001491925 0 -0.3099447759" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.491925432e-06 0 -0.02005522409" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.07" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="leftKneePitch" type="revolute">
    <parent link="leftHipPitchLink" />
    <child link="leftKneePitchLink" />
    <origin xyz="0.000112225 0.0361046 -0.430959" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.083" upper="2.057" effort="350" velocity="6.11" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftAnklePitchLink">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.03" />
      <inertia ixx="4.377e-06" ixy="0" ixz="0" iyy="4.322e-06" iyz="0" izz="7.015e-06" />
    </inertial>
  </link>
  <joint name="leftAnklePitch" type="revolute">
    <parent link="leftKneePitchLink" />
    <child link="leftAnklePitchLink" />
    <origin xyz="-0.0102381 0 -0.40627" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-0.93" upper="0.65" effort="205" velocity="11" />
    <dynamics damping="0.1" friction="0" />
  </joint>
  <link name="leftFoot">
    <inertial>
      <origin xyz="0.03690866602 0.004943236078 -0.04892792414" />
      <mass value="2.3700001" />
      <inertia ixx="0.006415316949" ixy="0.0002078797195" ixz="0.00128536162" iyy="0.01799425666" iyz="-0.0002029079294" izz="0.02093584413" />
    </inertial>
    <collision>
      <origin xyz="0.045 0 -0.056" rpy="0 0 0" />
      <geometry>
        <box size="0.27 0.16 0.064" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.045 0 -0.056" rpy="0 0 0" />
      <geometry>
        <box size="0.27 0.16 0.064" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="leftAnkleRoll" type="revolute">
    <parent link="leftAnklePitchLink" />
    <child link="leftFoot" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-0.4" upper="0.4" effort="205" velocity="11" />
    <dynamics damping="0.3" friction="0" />
  </joint>
</robot>
