-- Inputs: vectors, reasonability
-- The sets of methods that Scott-Knott groups.
create or replace temp table method_sets as
select experiment, dataset, 'contestants' as method_set, method,
from vectors
union all
select experiment, dataset, 'ensembles' as method_set, method,
from reasonability
where experiment = $experiment and dataset in $datasets and kind = 'ensemble' and reasonable
