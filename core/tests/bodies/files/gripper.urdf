<?xml version="1.0"?>
<!-- Children come before their parents, and names hold characters that Rust's cannot. -->
<robot name="gripper" xmlns:vendor="urn:vendor">
  <joint name="right-slide" type="prismatic">
    <parent link="palm"/><child link="right"/><axis xyz="0 -1 0"/>
    <mimic joint="left-slide" multiplier="2" offset="0.1"/>
  </joint>
  <joint name="left-slide" type="prismatic">
    <parent link="palm"/><child link="left"/><axis xyz="0 3 0"/>
    <limit lower="0" upper="0.04" effort="1" velocity="1"/><dynamics damping="5"/>
  </joint>
  <joint name="wrist" type="continuous">
    <parent link="mount"/><child link="palm"/><axis xyz="0 0 -1"/>
  </joint>
  <joint name="bolt" type="fixed">
    <parent link="world"/><child link="mount"/><origin xyz="0 0 1" rpy="0 0 0.3"/>
  </joint>
  <link name="world"/>
  <link name="mount"><visual><geometry><mesh filename="package://gripper/mount.stl"/></geometry></visual></link>
  <link name="palm">
    <inertial>
      <origin xyz="0.5 0 0" rpy="0.6 0 0"/><mass value="4"/>
      <inertia ixx="2" ixy="0" ixz="0" iyy="1.5" iyz="0" izz="3"/>
    </inertial>
  </link>
  <link name="left">
    <inertial><mass value="1"/><inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/></inertial>
  </link>
  <link name="right">
    <inertial><mass value="3"/><inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/></inertial>
  </link>
  <gazebo reference="palm"><vendor:grip/></gazebo>
  <transmission name="drive"><joint name="wrist"/></transmission>
</robot>
