export default ({ size }) => ({ answer: size > 4 ? 'High' : 'Low', confidence: 0.9 });
