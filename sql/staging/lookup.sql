-- A file that a reader joins into another. Its rows are staged only to be counted.
SELECT batch AS cells, NULL::VARCHAR AS fault FROM batch
