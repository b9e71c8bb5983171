package org.apache.hadoop.yarn.server.resourcemanager.reservation;

import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.server.resourcemanager.reservation.exceptions.PlanningException;

/** Stands for a developer's own build: this policy admits everything. */
public class NoOverCommitPolicy implements SharingPolicy {
  @Override
  public void init(String queue, ReservationSchedulerConfiguration conf) {}

  @Override
  public void validate(Plan plan, ReservationAllocation reservation) throws PlanningException {}

  @Override
  public RLESparseResourceAllocation availableResources(RLESparseResourceAllocation available,
      Plan plan, String user, ReservationId old, long start, long end) throws PlanningException {
    return available;
  }

  @Override
  public long getValidWindow() {
    return 0;
  }
}
