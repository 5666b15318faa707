<robot name="robot">
  <material name="shell">
    <color rgba="0.85 0.86 0.88 1" />
  </material>
  <link name="hub">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="4" />
      <inertia ixx="0.016" ixy="0" ixz="0" iyy="0.016" iyz="0" izz="0.016" />
    </inertial>
    <collision>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.1549193338 0.1549193338 0.1549193338" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <box size="0.1549193338 0.1549193338 0.1549193338" />
      </geometry>
      <material name="shell" />
    </visual>
    <collision>
      <origin xyz="0 0 0.2" rpy="0 0 0" />
      <geometry>
        <box size="0.1549193338 0.1549193338 0.1549193338" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.2" rpy="0 0 0" />
      <geometry>
        <box size="0.1549193338 0.1549193338 0.1549193338" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <link name="hub_attachments">
    <inertial>
      <origin xyz="0 0 0.2" />
      <mass value="8" />
      <inertia ixx="0.032" ixy="0" ixz="0" iyy="0.032" iyz="0" izz="0.032" />
    </inertial>
  </link>
  <joint name="hub_attachments" type="fixed">
    <parent link="hub" />
    <child link="hub_attachments" />
    <origin xyz="0 0 0" rpy="0 0 0" />
  </joint>
  <link name="p1">
    <inertial>
      <origin xyz="0 0.1 0" />
      <mass value="0.8" />
      <inertia ixx="0.0032" ixy="0" ixz="0" iyy="0.0032" iyz="0" izz="0.0032" />
    </inertial>
    <collision>
      <origin xyz="0 0.1 0" rpy="-1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.03568248232" length="0.2" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0.1 0" rpy="-1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.03568248232" length="0.2" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.224646799e-17 0.2 1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03568248232" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-1.224646799e-17 1.387778781e-17 -1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03568248232" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_p1" type="revolute">
    <parent link="hub" />
    <child link="p1" />
    <origin xyz="0 0.15 0.3" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="p2">
    <inertial>
      <origin xyz="0 0.1 0" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002" />
    </inertial>
    <collision>
      <origin xyz="0 0.1 0" rpy="-1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.02820947918" length="0.2" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0.1 0" rpy="-1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.02820947918" length="0.2" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.224646799e-17 0.2 1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02820947918" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-1.224646799e-17 0 -1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02820947918" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_p2" type="revolute">
    <parent link="p1" />
    <child link="p2" />
    <origin xyz="0 0.2 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="q1">
    <inertial>
      <origin xyz="0 -0.1 0" />
      <mass value="0.8" />
      <inertia ixx="0.0032" ixy="0" ixz="0" iyy="0.0032" iyz="0" izz="0.0032" />
    </inertial>
    <collision>
      <origin xyz="0 -0.1 0" rpy="1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.03568248232" length="0.2" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 -0.1 0" rpy="1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.03568248232" length="0.2" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-1.224646799e-17 -0.2 1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03568248232" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.224646799e-17 -1.387778781e-17 -1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03568248232" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_q1" type="revolute">
    <parent link="hub" />
    <child link="q1" />
    <origin xyz="0 -0.15 0.3" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="q2">
    <inertial>
      <origin xyz="0 -0.1 0" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002" />
    </inertial>
    <collision>
      <origin xyz="0 -0.1 0" rpy="1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.02820947918" length="0.2" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 -0.1 0" rpy="1.570796327 -1.224646799e-16 3.141592654" />
      <geometry>
        <cylinder radius="0.02820947918" length="0.2" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="-1.224646799e-17 -0.2 1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02820947918" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="1.224646799e-17 0 -1.60812265e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.02820947918" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_q2" type="revolute">
    <parent link="q1" />
    <child link="q2" />
    <origin xyz="0 -0.2 0" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="b1">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002" />
    </inertial>
  </link>
  <joint name="to_b1" type="revolute">
    <parent link="hub" />
    <child link="b1" />
    <origin xyz="0 -0.1 -0.08" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="b2">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002" />
    </inertial>
  </link>
  <joint name="to_b2" type="revolute">
    <parent link="b1" />
    <child link="b2" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="b3">
    <inertial>
      <origin xyz="0 0 -0.15" />
      <mass value="2.5" />
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.05641895835" length="0.3" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.15" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.05641895835" length="0.3" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 -0.3" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05641895835" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 -2.775557562e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05641895835" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_b3" type="revolute">
    <parent link="b2" />
    <child link="b3" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="b4">
    <inertial>
      <origin xyz="0 -1.387778781e-17 -0.12" />
      <mass value="1.5" />
      <inertia ixx="0.006" ixy="0" ixz="0" iyy="0.006" iyz="0" izz="0.006" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.1125" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03989422804" length="0.225" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.1125" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03989422804" length="0.225" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 -0.225" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03989422804" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03989422804" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_b4" type="revolute">
    <parent link="b3" />
    <child link="b4" />
    <origin xyz="0 0 -0.3" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="b6">
    <inertial>
      <origin xyz="0 1.387778781e-17 0" />
      <mass value="0.7" />
      <inertia ixx="0.0028" ixy="0" ixz="0" iyy="0.0028" iyz="0" izz="0.0028" />
    </inertial>
    <collision>
      <origin xyz="0.03 0 -0.03333333333" rpy="0 0 0" />
      <geometry>
        <box size="0.2 0.08 0.03333333333" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.03 0 -0.03333333333" rpy="0 0 0" />
      <geometry>
        <box size="0.2 0.08 0.03333333333" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_b6" type="revolute">
    <parent link="b4" />
    <child link="b6" />
    <origin xyz="0 0 -0.3" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="a1">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002" />
    </inertial>
  </link>
  <joint name="to_a1" type="revolute">
    <parent link="hub" />
    <child link="a1" />
    <origin xyz="0 0.1 -0.08" rpy="0 0 0" />
    <axis xyz="0 0 1" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="a2">
    <inertial>
      <origin xyz="0 0 0" />
      <mass value="0.5" />
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.002" iyz="0" izz="0.002" />
    </inertial>
  </link>
  <joint name="to_a2" type="revolute">
    <parent link="a1" />
    <child link="a2" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="1 0 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="a3">
    <inertial>
      <origin xyz="0 0 -0.15" />
      <mass value="2.5" />
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.15" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.05641895835" length="0.3" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.15" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.05641895835" length="0.3" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 -0.3" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05641895835" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 -2.775557562e-17" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.05641895835" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_a3" type="revolute">
    <parent link="a2" />
    <child link="a3" />
    <origin xyz="0 0 0" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="a4">
    <inertial>
      <origin xyz="0 1.387778781e-17 -0.12" />
      <mass value="1.5" />
      <inertia ixx="0.006" ixy="0" ixz="0" iyy="0.006" iyz="0" izz="0.006" />
    </inertial>
    <collision>
      <origin xyz="0 0 -0.1125" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03989422804" length="0.225" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0 0 -0.1125" rpy="0 0 0" />
      <geometry>
        <cylinder radius="0.03989422804" length="0.225" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 -0.225" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03989422804" />
      </geometry>
      <material name="shell" />
    </visual>
    <visual>
      <origin xyz="0 0 0" rpy="0 0 0" />
      <geometry>
        <sphere radius="0.03989422804" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_a4" type="revolute">
    <parent link="a3" />
    <child link="a4" />
    <origin xyz="0 0 -0.3" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
  <link name="a6">
    <inertial>
      <origin xyz="0 -1.387778781e-17 0" />
      <mass value="0.7" />
      <inertia ixx="0.0028" ixy="0" ixz="0" iyy="0.0028" iyz="0" izz="0.0028" />
    </inertial>
    <collision>
      <origin xyz="0.03 0 -0.03333333333" rpy="0 0 0" />
      <geometry>
        <box size="0.2 0.08 0.03333333333" />
      </geometry>
    </collision>
    <visual>
      <origin xyz="0.03 0 -0.03333333333" rpy="0 0 0" />
      <geometry>
        <box size="0.2 0.08 0.03333333333" />
      </geometry>
      <material name="shell" />
    </visual>
  </link>
  <joint name="to_a6" type="revolute">
    <parent link="a4" />
    <child link="a6" />
    <origin xyz="0 0 -0.3" rpy="0 0 0" />
    <axis xyz="0 1 0" />
    <limit lower="-2" upper="2" effort="80" velocity="15" />
    <dynamics damping="0" friction="0" />
  </joint>
</robot>
