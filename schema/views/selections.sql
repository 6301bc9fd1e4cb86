-- One row per choice that a method made: a feature kept, a parameter value or an ensemble member.
--
-- fold: The fold whose training rows decided; null for a choice made on the whole dataset.
-- kind: feature, parameter or member.
-- value: The feature's or member's name, or a setting such as k=4.
-- weight: A member's share of the estimate; null under the median.
-- note: Set when a member was kept although it did not beat guessing.
select experiment, dataset, method, fold, kind, value, repeat, weight, note, optimistic,
from cells
inner join datasets using (experiment, dataset)
inner join results using (fingerprint)
inner join choices using (result_id)
