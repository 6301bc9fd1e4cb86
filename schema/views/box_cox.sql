-- One row per dataset: the transform ((ae + shift)^exponent - 1) / exponent that its contestants
-- share in scott_knott and normality.
--
-- exponent: Box and Cox's lambda, by maximum likelihood within [-2, 2]; 0 means the logarithm.
-- shift: 0, or half the smallest positive error if some error is 0.
select distinct experiment, dataset, exponent, shift, optimistic,
from stored_clusters
inner join datasets using (experiment, dataset)
where method_set = 'contestants'
