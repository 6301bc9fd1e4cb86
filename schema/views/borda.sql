-- One row per dataset and contestant: the Borda count over MAE, MdAE, MBRE, MdBRE, MIBRE, MdIBRE,
-- Pred(25) and LSD.
--
-- points: One for each method that it beats under each measure, and half for each that it ties.
-- position: 1 is best; equal points go to the lower MAE, and ties in both share a position.
with contestants as (
    select experiment, dataset, 'contestants' as method_set, method,
    from cell_status
    where contestant
)

select experiment, dataset, method, points, position, optimistic,
from borda_count('contestants')
