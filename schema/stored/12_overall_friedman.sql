-- Inputs: overall_vectors, experiments
-- Friedman's test for each measure, with datasets as blocks.
insert into stored_overall_friedman
select experiment, measure, methods, py_friedman(standings, alpha),
from overall_vectors
inner join experiments using (experiment)
