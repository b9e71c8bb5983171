package xmlconf

// The keys of Hadoop 3.5.0's schedulers. Those that the reader reads are listed too, as corrections for misspelt ones.
//
// Access control and placement are irrelevant, since a scenario's apps name their leaf.
// So are intervals, since a scenario says when each round happens.

var (
	noEffect     = knownKey{use: irrelevant}
	offByDefault = knownKey{neutral: []string{"false"}}
	onByDefault  = knownKey{neutral: []string{"true"}}
	number       = knownKey{syntax: anyNumber}
)

func whole(neutral ...string) knownKey { return knownKey{syntax: wholeNumber, neutral: neutral} }

// clusterKeys are those that belong to no queue.
var clusterKeys = keyTable{}.
	add("yarn.", noEffect, `resource-types resourcemanager.scheduler.class
		resourcemanager.scheduler.monitor.enable resourcemanager.scheduler.monitor.policies`).
	add("yarn.", offByDefault, "node-labels.enabled").
	add("yarn.resource-types.", noEffect, `
		memory-mb.minimum-allocation memory-mb.maximum-allocation memory-mb.increment-allocation memory-mb.units memory-mb.type memory-mb.tags
		vcores.minimum-allocation vcores.maximum-allocation vcores.increment-allocation vcores.units vcores.type vcores.tags`).
	add("yarn.scheduler.", noEffect, `
		minimum-allocation-mb maximum-allocation-mb increment-allocation-mb
		minimum-allocation-vcores maximum-allocation-vcores increment-allocation-vcores
		include-port-in-node-name skip.node.multiplier queue-placement-rules queue-placement-rules. configuration.`).
	add("yarn.scheduler.", knownKey{neutral: []string{"file"}}, "configuration.store.class").
	add("yarn.scheduler.", knownKey{}, "app-placement-allocator.class").
	add(capacityPrefix, noEffect, `
		resource-calculator maximum-am-resource-percent minimum-user-limit-percent user-limit-factor
		maximum-applications global-queue-max-application max-parallel-apps legacy-queue-mode.enabled
		reservations-continue-look-all-nodes per-node-heartbeat.multiple-assignments-enabled
		per-node-heartbeat.maximum-container-assignments per-node-heartbeat.maximum-offswitch-assignments
		queue-mappings queue-mappings-override.enable workflow-priority-mappings workflow-priority-mappings-override.enable
		mapping-rule-format mapping-rule-json mapping-rule-json-file application.fail-fast user-metrics.enable
		rack-locality-full-reset queue.auto.refresh.monitoring-interval multi-node-sorting.policy multi-node-sorting.policy.
		schedule-asynchronously.maximum-threads schedule-asynchronously.maximum-pending-backlogs schedule-asynchronously.scheduling-interval-ms
		auto-queue-creation-v2.queue-expiration-time auto-queue-creation-v2.maximum-queue-depth
		ordering-policy.priority-utilization.underutilized-preemption.reserved-container-delay-ms
		ordering-policy.priority-utilization.underutilized-preemption.allow-move-reservation`).
	add(capacityPrefix, offByDefault, `
		schedule-asynchronously.enable lazy-preemption-enabled multi-node-placement-enabled skip-allocate-on-nodes-with-reserved-containers
		ordering-policy.priority-utilization.underutilized-preemption.enabled`).
	add(capacityPrefix, whole("-1", "0"), "node-locality-delay").
	add(capacityPrefix, whole("-1"), "rack-locality-additional-delay").
	add(capacityPrefix, whole(), "user. user.max-parallel-apps").
	add(preemptionPrefix, noEffect, `
		observe_only monitoring_interval max_wait_before_kill total_preemption_per_round max_ignored_over_capacity natural_termination_factor
		preemption-to-balance-queue-after-satisfied.enabled preemption-to-balance-queue-after-satisfied.max-wait-before-kill
		intra-queue-preemption.minimum-threshold intra-queue-preemption.max-allowable-limit
		intra-queue-preemption.preemption-order-policy intra-queue-preemption.conservative-drf`).
	add(preemptionPrefix, offByDefault, `
		intra-queue-preemption.enabled select_based_on_reserved_containers additional_res_balance_based_on_reserved_containers conservative-drf`).
	add(fairPrefix, noEffect, `
		preemption preemption.cluster-utilization-threshold waitTimeBeforeKill waitTimeBeforeNextStarvationCheck
		assignmultiple dynamic.max.assign max.assign reservable-nodes
		allocation.file user-as-default-queue allow-undeclared-pools no-terminal-rule.check migration.mode update-interval-ms
		continuous-scheduling-sleep-ms locality-delay-node-ms locality-delay-rack-ms`).
	add(fairPrefix, offByDefault, "continuous-scheduling-enabled sizebasedweight").
	add(fairPrefix, onByDefault, "am.preemption am.preemption.").
	add(fairPrefix, knownKey{syntax: anyNumber, neutral: []string{"-1", "-1.0"}}, "locality.threshold.node locality.threshold.rack")

// queueKeys are those that follow a capacity queue's path.
var queueKeys = keyTable{}.
	add("", knownKey{use: leavesOnly}, "minimum-user-limit-percent user-limit-factor maximum-am-resource-percent maximum-applications").
	add("", noEffect, `
		queues capacity maximum-capacity ordering-policy disable_preemption state max-parallel-apps allow-zero-capacity-sum
		acl_submit_applications acl_administer_queue acl_application_max_priority
		acl_administer_reservations acl_list_reservations acl_submit_reservations
		intra-queue-preemption.disable_preemption multi-node-sorting.policy
		reservation-window reservation-policy reservation-agent reservation-planner reservation-move-on-expiry
		reservation-enforcement-window average-capacity instantaneous-max-capacity show-reservations-as-queues
		auto-create-child-queue. auto-queue-creation-v2. leaf-queue-template.`).
	add("*.", noEffect, "auto-queue-creation-v2. *.").
	add("", offByDefault, "reservable auto-create-child-queue.enabled auto-queue-creation-v2.enabled ordering-policy.fair.enable-size-based-weight").
	add("", whole("-1", "0"), "maximum-application-lifetime default-application-lifetime").
	add("", whole("0"), "priority default-application-priority").
	add("", whole("-1"), "maximum-allocation-mb maximum-allocation-vcores").
	add("", number, "user-settings.").
	add("", knownKey{neutral: []string{"*", ""}}, "accessible-node-labels").
	add("", knownKey{neutral: []string{""}}, "default-node-label-expression").
	add("", knownKey{}, "maximum-allocation accessible-node-labels. ordering-policy.")
