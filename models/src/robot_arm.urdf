<?xml version="1.0"?>
<!-- An arm of three joints on a pedestal, in SI units. At zero angles it reaches out level along x. -->
<robot name="arm">
  <link name="pedestal">
    <visual>
      <origin xyz="0 0 0.3"/>
      <geometry><cylinder radius="0.07" length="0.6"/></geometry>
    </visual>
  </link>

  <joint name="waist" type="continuous">
    <parent link="pedestal"/>
    <child link="turret"/>
    <origin xyz="0 0 0.68"/>
    <axis xyz="0 0 1"/>
    <dynamics damping="0.05"/>
  </joint>
  <link name="turret">
    <inertial>
      <mass value="3"/>
      <inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.008"/>
    </inertial>
    <visual>
      <geometry><box size="0.14 0.14 0.16"/></geometry>
    </visual>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="turret"/>
    <child link="upper"/>
    <origin xyz="0 -0.11 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-3" upper="3" effort="40" velocity="3"/>
    <dynamics damping="0.05"/>
  </joint>
  <link name="upper">
    <inertial>
      <origin xyz="0.2 0 0"/>
      <mass value="2"/>
      <inertia ixx="0.002" ixy="0" ixz="0" iyy="0.028" iyz="0" izz="0.028"/>
    </inertial>
    <visual>
      <origin xyz="0.2 0 0"/>
      <geometry><box size="0.47 0.07 0.07"/></geometry>
    </visual>
  </link>

  <joint name="elbow" type="revolute">
    <parent link="upper"/>
    <child link="fore"/>
    <origin xyz="0.4 -0.065 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="-2.6" upper="2.6" effort="20" velocity="3"/>
    <dynamics damping="0.02"/>
  </joint>
  <link name="fore">
    <inertial>
      <origin xyz="0.15 0 0"/>
      <mass value="1"/>
      <inertia ixx="0.0004" ixy="0" ixz="0" iyy="0.008" iyz="0" izz="0.008"/>
    </inertial>
    <visual>
      <origin xyz="0.125 0 0" rpy="0 1.5707963267948966 0"/>
      <geometry><cylinder radius="0.027" length="0.29"/></geometry>
    </visual>
  </link>

  <joint name="flange" type="fixed">
    <parent link="fore"/>
    <child link="tool"/>
    <origin xyz="0.3 0 0"/>
  </joint>
  <link name="tool">
    <inertial>
      <mass value="0.5"/>
      <inertia ixx="0.0002" ixy="0" ixz="0" iyy="0.0002" iyz="0" izz="0.0002"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.035"/></geometry>
    </visual>
  </link>
</robot>
