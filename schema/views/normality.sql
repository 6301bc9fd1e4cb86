-- One row per dataset, contestant and scale: how far its absolute errors are from normal.
--
-- scale: raw, or box_cox for the transformed errors.
-- distance: The Kolmogorov-Smirnov distance from a normal of the same mean and deviation.
-- p_kolmogorov: The plain asymptotic p-value, which is too lenient here.
-- p_lilliefors: The p-value that allows for the estimated mean and deviation; needs 5 projects.
select experiment, dataset, method, unnest(normality, recursive := true), optimistic,
from stored_profiles
inner join datasets using (experiment, dataset)
