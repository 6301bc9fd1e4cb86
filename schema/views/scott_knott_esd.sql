-- One row per dataset and contestant: its Scott-Knott effect size difference groups, on absolute
-- errors.
--
-- cluster: The group within which every Cohen's d is negligible; 1 has the lowest mean.
-- nonparametric_cluster: The group within which every Cliff's delta is; 1 has the lowest median.
select experiment, dataset, method, esd_cluster as cluster, nonparametric_cluster, optimistic,
from stored_profiles
inner join datasets using (experiment, dataset)
