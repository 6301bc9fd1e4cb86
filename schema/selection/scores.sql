-- One row per candidate: its measures, and whether it beats guessing.
select
    measures.* exclude (experiment, dataset, method, repeats, contestant, optimistic),
    sa_5pct,
    reasonable,
from measures
inner join reasonability using (method)
order by method
