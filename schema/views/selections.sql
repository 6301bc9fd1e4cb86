-- One row per choice that a method made: a feature kept, a parameter value or an ensemble member.
--
-- fold: The fold whose training rows decided; null for a choice made on the whole dataset.
-- kind: feature, parameter or member.
-- value: The feature's or member's name, or a setting such as k=4.
-- weight: A member's share of the estimate; null under the median.
-- note: Set when a member was kept although it did not beat guessing.
select
    experiment,
    dataset,
    method,
    fold,
    kind,
    -- A member goes by its present name. Of equal methods, that is the one that was recorded.
    case when not list_contains(names, choices.value) then names[1] else choices.value end as value,
    repeat,
    weight,
    note,
    optimistic,
from cells
inner join datasets using (experiment, dataset)
inner join results using (fingerprint)
inner join choices using (result_id)
left join (
    select
        experiment as own_experiment,
        dataset as own_dataset,
        fingerprint as own_fingerprint,
        list(method order by method) as names,
    from cells
    group by experiment, dataset, fingerprint
) on own_experiment = experiment and own_dataset = dataset and own_fingerprint = needs[member]
