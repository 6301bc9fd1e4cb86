-- Inputs: overall_vectors, experiments
-- Friedman's test for each measure, with datasets as blocks.
insert into stored_overall_friedman
select
    experiment,
    measure,
    list(method order by method),
    py_friedman(list(standings order by method), alpha),
from overall_vectors
inner join experiments using (experiment)
group by experiment, measure, alpha
