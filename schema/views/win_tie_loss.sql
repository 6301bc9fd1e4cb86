-- One row per dataset, measure and contestant: its outcomes in comparisons, counted.
select experiment, dataset, measure, method, wins, ties, losses, optimistic,
-- Counted by stored/07_dataset_tallies.sql from the p-values of stored/06_dataset_pairs.sql, which
-- calls py_wilcoxon_pairs in udfs/functions.py.
from stored_tallies
inner join datasets using (experiment, dataset)
