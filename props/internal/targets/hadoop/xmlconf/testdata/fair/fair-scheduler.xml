<?xml version="1.0"?>
<allocations>
  <defaultQueueSchedulingPolicy>drf</defaultQueueSchedulingPolicy>
  <defaultFairSharePreemptionTimeout>30</defaultFairSharePreemptionTimeout>
  <queueMaxAMShareDefault>-1.0</queueMaxAMShareDefault>
  <queue name="prod">
    <weight>2.5</weight>
    <minSharePreemptionTimeout>10</minSharePreemptionTimeout>
    <fairSharePreemptionThreshold>0.8</fairSharePreemptionThreshold>
    <queue name="etl">
      <minResources>4096 mb, 4 vcores</minResources>
      <allowPreemptionFrom>false</allowPreemptionFrom>
      <aclSubmitApps>etl</aclSubmitApps>
    </queue>
    <queue name="reports">
      <schedulingPolicy>fifo</schedulingPolicy>
      <maxRunningApps>2</maxRunningApps>
    </queue>
  </queue>
  <queue name="adhoc">
    <maxResources>vcores=16, memory-mb=20480</maxResources>
    <maxAMShare>0.3</maxAMShare>
  </queue>
  <queuePlacementPolicy>
    <rule name="specified"/>
    <rule name="default"/>
  </queuePlacementPolicy>
</allocations>
