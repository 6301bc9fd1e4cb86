-- One row per dataset and contestant: its Scott-Knott group, on Box-Cox absolute errors.
--
-- cluster: The group; 1 has the lowest errors.
-- transformed_mean: The mean of the transformed errors, by which the groups are ordered.
-- design: blocked (by project) or oneway.
select experiment, dataset, method, cluster, transformed_mean, design, optimistic,
-- Filled by stored/09_dataset_clusters.sql, which calls py_scott_knott_groups in udfs/functions.py.
from stored_clusters
inner join datasets using (experiment, dataset)
inner join experiments using (experiment)
where method_set = 'contestants'
