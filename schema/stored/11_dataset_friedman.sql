-- Inputs: vectors, experiments
-- Friedman's test within each dataset, with projects as blocks.
insert into stored_friedman
select
    experiment,
    dataset,
    list(method order by method),
    py_friedman(list(ae order by method), alpha),
from vectors
inner join experiments using (experiment)
group by experiment, dataset, alpha
having count(*) > 1
